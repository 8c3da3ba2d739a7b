// Background events, quit() and nesting.
// From the library: EventLoop::run EventLoop::is_alive EventLoop::start EventLoop::deactivate
// From the library: EventLoop::quit
