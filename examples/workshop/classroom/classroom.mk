# What serves the exercises and both parts of the workshop alike: see README.md.

CONTAIN  := $(OUT)/$(CLASSROOM)/contain
PROGRAMS += $(CONTAIN)
RUNNABLE += $(call programs,$(CLASSROOM)/tests/*.cpp)

CSV   ?= build/grades.csv
LIMIT ?= 300

# Names are text, as with MINE.
override CLASS := $(value CLASS)
override CSV   := $(value CSV)
export CLASS CSV

.PHONY: hint afresh grade forget-folder check-classroom working-on-exercises working-on-1 working-on-2

hint afresh: export ONLY_THIS := $(ONLY_THIS)

hint: ## Give one more hint for what you last checked; or for EXAMPLE=name, or PART=n STAGE=n
	+@$(CLASSROOM)/hint

afresh: ## Start EXAMPLE=name, or PART=n STAGE=n, again. What you had is kept aside
	@$(CLASSROOM)/afresh

grade: ## Grade each folder in CLASS=folder, into build/grades.csv. It runs the students' code
	@$(BUILD) $(CONTAIN)
	@$(CLASSROOM)/grade $(CONTAIN) "$$CLASS" "$$CSV" "$(LIMIT)"

check-classroom: ## Check the handling of learners' folders, hints, starting afresh and grading
	+@for test in folders stored-loops learner grading; do $(CLASSROOM)/tests/$$test || exit; done

# Whatever is checked, the folder that will be handed in gets the exercises too.
workshop2: working-on-2
working-on-exercises working-on-1 working-on-2: working-on-%:
	@$(CLASSROOM)/open-exercises "$$MINE"
	@mkdir -p $(MY_NOTES) && echo $* >$(MY_NOTES)/working-on

forget-folder:
	@rm -rf $(MY_NOTES) $(MY_COPY) build/*/$(MY_COPY)
