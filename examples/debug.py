"""What `make debug` loads into gdb: `step` and `next` that pass through the standard library, a
`pending` command, a stop where an exception is thrown, and a first stop at the loop's pass."""

from typing import Iterator, Optional

import gdb


def is_running() -> bool:
    return gdb.selected_inferior().pid != 0


def is_throwing() -> bool:
    return "__cxa_throw" in (gdb.newest_frame().name() or "")


def is_ours(frame: gdb.Frame) -> bool:
    """False in the standard library, whether in its headers or in a shared library."""
    symtab = frame.find_sal().symtab
    in_headers = symtab is not None and "/include/c++/" in symtab.filename
    return not in_headers and gdb.solib_name(frame.pc()) is None


class Stepper:
    """gdb's own `skip` would step over std::function, and so over the callback inside it. Instead,
    when `step` or `next` stops in the standard library, this goes on until it is in our code."""

    def __init__(self) -> None:
        self.command: Optional[str] = None

    def begin(self, command: str) -> None:
        self.command = command
        self.frame = gdb.newest_frame()
        self.line = self.frame.find_sal().line

    def stopped(self) -> None:
        command, self.command = self.command, None
        if command is None or not is_running() or is_ours(gdb.newest_frame()):
            return
        if is_throwing():
            return
        start = (self.frame, self.line)
        gdb.execute("set suppress-cli-notifications on")
        try:
            while is_running():
                frame = gdb.newest_frame()
                if is_throwing():
                    return
                if is_ours(frame) and (frame, frame.find_sal().line) != start:
                    break
                leave = gdb.solib_name(frame.pc()) is not None and frame.older() is not None
                gdb.execute("finish" if leave else command, to_string=True)
        finally:
            self.command = None
            gdb.execute("set suppress-cli-notifications off")
        if is_running():
            shown = "source-line" if gdb.newest_frame() == start[0] else "source-and-location"
            gdb.execute(f"with print frame-info {shown} -- frame")


def elements(vector: gdb.Value) -> Iterator[gdb.Value]:
    first, end = vector["_M_impl"]["_M_start"], vector["_M_impl"]["_M_finish"]
    return (first[index] for index in range(int(end - first)))


def frames() -> Iterator[gdb.Frame]:
    frame: Optional[gdb.Frame] = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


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
            print(f"#{int(event['number_'])} {kind}: {state}{background}")

    @staticmethod
    def state(event: gdb.Value, has_descriptor: bool) -> str:
        stage = str(event["stage_"]).split("::")[-1].lower()
        if stage != "waiting":
            return stage
        waits = ["a descriptor"] if has_descriptor else []
        if int(event["alarm_"]["deadline"]["__d"]["__r"]) != 2**63 - 1:
            waits.append("a deadline")
        return "waits for " + (" or ".join(waits) or "wake()")


def is_the_learners(frame: gdb.Frame) -> bool:
    symtab = frame.find_sal().symtab
    if symtab is None or not is_ours(frame):
        return False
    return not symtab.filename.removeprefix("./").startswith("eventloop/")


class Thrown(gdb.Breakpoint):
    """Stops where an exception is thrown. By the time that it ends the program, the loop has caught
    and rethrown it, and the callback is no longer on the stack."""

    def __init__(self) -> None:
        super().__init__("__cxa_throw", internal=True)
        self.silent = True
        gdb.events.stop.connect(self.show)

    def stop(self) -> bool:
        """Not for one that the library throws and catches by itself, to put it in a Result."""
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
Thrown()
gdb.execute("run")
