"""What `make debug` loads into gdb: `step` and `next` that pass through the standard library and
the workings of coroutines, a `pending` command, a stop where an exception is thrown, and a first
stop at the loop's pass."""

import linecache
import re
from typing import Callable, Iterator, Optional

import gdb


def is_running() -> bool:
    return gdb.selected_inferior().pid != 0


def is_throwing() -> bool:
    name = gdb.newest_frame().name() or ""
    return "__cxa_throw" in name or "std::rethrow_exception" in name


def is_ours(frame: gdb.Frame) -> bool:
    """False in the standard library, whether in its headers or in a shared library."""
    in_headers = re.search(r"/include/([^/]+/)?c\+\+/", file_of(frame)) is not None
    return not in_headers and gdb.solib_name(frame.pc()) is None


def is_the_learners(frame: gdb.Frame) -> bool:
    return is_ours(frame) and not file_of(frame).startswith("eventloop/") and file_of(frame) != ""


def file_of(frame: gdb.Frame) -> str:
    symtab = frame.find_sal().symtab
    return "" if symtab is None else symtab.filename.removeprefix("./")


def text_of(frame: gdb.Frame) -> str:
    place = frame.find_sal()
    if place.symtab is None:
        return ""
    return linecache.getline(place.symtab.fullname(), place.line).strip()


def frames() -> Iterator[gdb.Frame]:
    frame: Optional[gdb.Frame] = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


# ---- Stepping. Each rule gives the command that leads on from a frame, or None to stop there.

TICK = "eventloop::TaskEvent::tick"
RESUME = "eventloop::TaskEvent::resume"


def past_the_standard_library(frame: gdb.Frame, command: str) -> Optional[str]:
    """gdb's own `skip` would step over std::function, and so over the callback inside it."""
    if is_ours(frame):
        return None
    leave = gdb.solib_name(frame.pc()) is not None and frame.older() is not None
    return "finish" if leave else command


def up_to_the_resume(frame: gdb.Frame, command: str) -> Optional[str]:
    """From a task's tick() to the line that resumes its coroutine."""
    if frame.name() == RESUME:
        return None if "handle.resume()" in text_of(frame) else "next"
    return "finish" if is_called_by(TICK) else past_the_standard_library(frame, command)


def past_the_coroutine_library(frame: gdb.Frame, command: str) -> Optional[str]:
    """On to a line of the learner's, or back to tick() when the task has to wait."""
    if not is_called_by(TICK):
        return past_the_standard_library(frame, command)
    if is_the_learners(frame):
        return command if is_the_compilers_line(frame) else None
    name = frame.name() or ""
    if "coroutine_handle" in name and name.endswith("::resume"):
        return "stepi"  # `step` would run to the coroutine's first line, which is long past.
    if name.endswith(("::resume", "::resume_parent", "::on_return")):
        return "step"  # These lead to a coroutine.
    if is_ours(frame) and text_of(frame).startswith("struct "):
        return "finish"  # A constructor or destructor that the compiler wrote.
    for caller in frames():
        if is_the_learners(caller):
            break
        if file_of(caller).startswith(("eventloop/coroutines/", "eventloop/support/delay")):
            return "finish"
    return past_the_standard_library(frame, command)


def is_the_compilers_line(frame: gdb.Frame) -> bool:
    """What makes, pauses and frees a coroutine counts as its heading or its closing brace."""
    text = text_of(frame)
    is_heading = "Task<" in text and text.endswith(("{", ",")) and "co_await" not in text
    return is_heading or re.fullmatch(r"}[ ();,]*", text) is not None


def is_called_by(name: str) -> bool:
    """Within the innermost loop's pass."""
    for frame in list(frames())[1:]:
        if frame.name() in (name, "eventloop::EventLoop::pass"):
            return frame.name() == name
    return False


def rule_for(frame: gdb.Frame, command: str) -> Callable[[gdb.Frame, str], Optional[str]]:
    """A step that begins anywhere else in the library shows all of the library's lines."""
    if command == "step" and frame.name() == TICK and "resume()" in text_of(frame):
        return up_to_the_resume
    if command == "step" and frame.name() == RESUME and "handle.resume()" in text_of(frame):
        return past_the_coroutine_library
    if is_the_learners(frame) and is_called_by(RESUME):
        return past_the_coroutine_library
    return past_the_standard_library


class Stepper:
    """When `step` or `next` stops where its rule does not, this goes on."""

    def __init__(self) -> None:
        self.command: Optional[str] = None

    def begin(self, command: str) -> None:
        if not is_running():
            return
        self.command = command
        self.frame = gdb.newest_frame()
        self.line = self.frame.find_sal().line
        self.rule = rule_for(self.frame, command)
        self.hits = breakpoint_hits()

    def stopped(self) -> None:
        command, self.command = self.command, None
        if command is None or not is_running() or is_throwing():
            return
        start, rule, hits = (self.frame, self.line), self.rule, self.hits
        if rule(gdb.newest_frame(), command) is None:
            return
        gdb.execute("set suppress-cli-notifications on")
        try:
            while is_running() and breakpoint_hits() == hits:
                frame = gdb.newest_frame()
                if is_throwing():
                    return
                onward = rule(frame, command)
                if onward is None and (frame, frame.find_sal().line) != start:
                    break
                if onward == "finish":  # Which fails on a value that a coroutine does not return.
                    onward = f"advance *{frame.older().pc()}"
                gdb.execute(onward or command, to_string=True)
        finally:
            self.command = None
            gdb.execute("set suppress-cli-notifications off")
        if is_running():
            shown = "source-line" if gdb.newest_frame() == start[0] else "source-and-location"
            gdb.execute(f"with print frame-info {shown} -- frame")


def breakpoint_hits() -> int:
    return sum(breakpoint.hit_count for breakpoint in gdb.breakpoints())


# ---- Looking at the loop.


def elements(vector: gdb.Value) -> Iterator[gdb.Value]:
    first, end = vector["_M_impl"]["_M_start"], vector["_M_impl"]["_M_finish"]
    return (first[index] for index in range(int(end - first)))


def describe_task(event: gdb.Value) -> Optional[str]:
    """As TaskEvent::describe(), and then the learner's line that it is paused at."""
    task_type = "eventloop::TaskEvent"
    if not has_base(event.dynamic_type, task_type):
        return None
    task = event.address.cast(gdb.lookup_type(task_type).pointer())
    places = []
    frame = task["stack_"]["innermost"]
    while frame:
        places.append(frame["place"])
        frame = frame["caller"]
    names = [task["name_"].string()] + [place["function"].string() for place in places[-2::-1]]
    lines = [f"{place['file'].string().removeprefix('./')}:{place['line']}" for place in places]
    own = [line for line in lines if not line.startswith("eventloop/")]
    return "task " + " > ".join(names) + (f" ({own[0]})" if own else "")


def has_base(kind: gdb.Type, name: str) -> bool:
    bases = [field.type for field in kind.fields() if field.is_base_class]
    return kind.name == name or any(has_base(base, name) for base in bases)


class Pending(gdb.Command):
    """List the events of the innermost loop, and what each is waiting for."""

    def __init__(self) -> None:
        super().__init__("pending", gdb.COMMAND_USER)

    def invoke(self, argument: str, from_tty: bool) -> None:
        passes = [frame for frame in frames() if frame.name() == "eventloop::EventLoop::pass"]
        if not passes:
            raise gdb.GdbError("No loop is running here.")
        loop = passes[0].read_var("this")
        watchers = {int(watch["event"]) for watch in elements(loop["poller_"]["_M_ptr"]["watches_"])}
        events = [shared["_M_ptr"].dereference() for shared in elements(loop["events_"])]
        for event in sorted(events, key=lambda event: int(event["number_"])):
            kind = str(event.dynamic_type).removeprefix("class ").replace("eventloop::", "")
            state = self.state(event, int(event.address) in watchers)
            background = "" if event["keeps_loop_alive_"] else " (background)"
            print(f"#{int(event['number_'])} {describe_task(event) or kind}: {state}{background}")

    @staticmethod
    def state(event: gdb.Value, has_descriptor: bool) -> str:
        stage = str(event["stage_"]).split("::")[-1].lower()
        if stage != "waiting":
            return stage
        waits = ["a descriptor"] if has_descriptor else []
        if int(event["alarm_"]["deadline"]["__d"]["__r"]) != 2**63 - 1:
            waits.append("a deadline")
        return "waits for " + (" or ".join(waits) or "wake()")


# ---- Exceptions.


class Thrown(gdb.Breakpoint):
    """Stops where an exception is thrown. By the time that it ends the program, the loop has caught
    and rethrown it, and the callback is no longer on the stack."""

    def __init__(self, function: str) -> None:
        super().__init__(function, internal=True)
        self.silent = True
        gdb.events.stop.connect(self.show)

    def stop(self) -> bool:
        """Not for one that the library throws and catches by itself, to put it in a Result."""
        if (gdb.newest_frame().name() or "").endswith("@plt"):
            return False  # Only a jump to the real function, which has a breakpoint too.
        for frame in frames():
            name = frame.name() or ""
            if name.startswith(("eventloop::detail::Mistakes::", "eventloop::detail::deliver<")):
                return True
            if name in ("eventloop::EventLoop::start", "eventloop::EventLoop::visit"):
                return False
            if is_the_learners(frame):
                return True
        return False

    def show(self, event: gdb.StopEvent) -> None:
        if self not in getattr(event, "breakpoints", []):
            return
        # The learner's own line, unless the nearest is only their call of run().
        for frame in filter(is_ours, frames()):
            frame.select()
            if is_the_learners(frame) or frame.name() == "eventloop::EventLoop::visit":
                break
        print("An exception is thrown from here. `continue` lets it go on to its catch, if any.")
        gdb.execute("frame")
        awaiter = frame.newer()
        if awaiter is not None and "TaskAwaiter" in (awaiter.name() or ""):
            # g++ counts this as the coroutine's closing brace.
            place = awaiter.read_var("this")["task"]["promise_"]["caller"]["place"]
            print(f"It comes out of the co_await on line {place['line']}.")


stepper = Stepper()
Pending()
for command in (
    "define hook-step\npython stepper.begin('step')\nend",
    "define hook-next\npython stepper.begin('next')\nend",
    "define hook-stop\npython stepper.stopped()\nend",
    "set confirm off",
    "set print frame-arguments presence",
    "set print address off",
    "set print thread-events off",
    "set print inferior-events off",
    "set debuginfod enabled off",
):
    gdb.execute(command)

# The programs of chapters 2 to 5 have no EventLoop.
with open(gdb.lookup_global_symbol("main").symtab.fullname(), "rb") as source:
    first_stop = "eventloop::EventLoop::pass" if b"eventloop" in source.read() else "main"
gdb.execute(f"tbreak {first_stop}", to_string=True)
Thrown("__cxa_throw")
if gdb.lookup_global_symbol(RESUME):
    Thrown("std::rethrow_exception")  # How an error comes out of a co_await.
gdb.execute("run")
