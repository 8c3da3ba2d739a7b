// One include for the loop, timers, signals, files, streams, children, the supervisor and sockets.
// The rest have their own: coroutines/coroutines.hpp, daemon/daemon.hpp and beanstalk/client.hpp.
#pragma once

#include "eventloop/core/event_loop.hpp"
#include "eventloop/events/interval_event.hpp"
#include "eventloop/events/read_file_event.hpp"
#include "eventloop/events/read_lines_event.hpp"
#include "eventloop/events/signal_event.hpp"
#include "eventloop/events/stream_event.hpp"
#include "eventloop/events/timer_event.hpp"
#include "eventloop/net/connect_event.hpp"
#include "eventloop/net/listen_event.hpp"
#include "eventloop/process/process_event.hpp"
#include "eventloop/process/supervisor_event.hpp"
#include "eventloop/support/result.hpp"
#include "eventloop/system/pipe.hpp"
