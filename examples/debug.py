"""What `make debug` loads into gdb: `step` and `next` that pass through the standard library, a
`pending` command, and a first stop at the loop's pass."""

from typing import Iterator, Optional

import gdb


def is_running() -> bool:
    return gdb.selected_inferior().pid != 0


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
        start = (self.frame, self.line)
        gdb.execute("set suppress-cli-notifications on")
        try:
            while is_running():
                frame = gdb.newest_frame()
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


class Pending(gdb.Command):
    """List the events of the innermost loop, and what each is waiting for."""

    def __init__(self) -> None:
        super().__init__("pending", gdb.COMMAND_USER)

    def invoke(self, argument: str, from_tty: bool) -> None:
        for event in self.events():
            kind = str(event.dynamic_type).removeprefix("class ").replace("eventloop::", "")
            background = "" if event["keeps_loop_alive_"] else " (background)"
            print(f"#{int(event['number_'])} {kind}: {self.state(event)}{background}")

    @staticmethod
    def events() -> Iterator[gdb.Value]:
        frame: Optional[gdb.Frame] = gdb.newest_frame()
        while frame is not None and frame.name() != "eventloop::EventLoop::pass":
            frame = frame.older()
        if frame is None:
            raise gdb.GdbError("No loop is running here.")
        vector = frame.read_var("this")["roster_"]["events_"]["_M_impl"]
        for index in range(int(vector["_M_finish"] - vector["_M_start"])):
            entry = vector["_M_start"][index]  # A weak_ptr, perhaps to an event that is over.
            exists = int(entry["_M_refcount"]["_M_pi"]["_M_use_count"]) > 0
            if exists and not str(entry["_M_ptr"]["stage_"]).endswith("Removed"):
                yield entry["_M_ptr"].dereference()

    @staticmethod
    def state(event: gdb.Value) -> str:
        stage = str(event["stage_"]).split("::")[-1].lower()
        if stage != "waiting":
            return stage
        waits = []
        if int(event["watched_"]["_M_impl"]["_M_head"]["_M_next"]) != 0:
            waits.append("a descriptor")
        if int(event["alarm_"]["__d"]["__r"]) != 2**63 - 1:
            waits.append("a deadline")
        return "waits for " + (" or ".join(waits) or "wake()")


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
try:
    gdb.execute("tbreak eventloop::EventLoop::pass", to_string=True)
except gdb.error:
    pass
if not gdb.breakpoints():
    gdb.execute("tbreak main", to_string=True)
gdb.execute("run")
