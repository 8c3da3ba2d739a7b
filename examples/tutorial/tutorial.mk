WITH_PROCESS += callbacks signals

# The tutorial shows one program under the sanitizers, so checking it needs that one built.

.PHONY: sanitized-bug

check-docs: sanitized-bug

sanitized-bug:
	@$(BUILD) FLAVOUR=sanitize chosen EXAMPLE=bug_garbled
