// Why stage 4: killing a child does not end what the child has started.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

int main() {
  const pid_t shell = ::fork();
  if (shell < 0) return 1;
  if (shell == 0) {
    // The shell starts a helper, and then stops itself, to tell us that it has.
    ::execlp("sh", "sh", "-c", "(sleep 0.5; echo 'its helper: still here') & kill -STOP $$",
             nullptr);
    ::_exit(127);
  }
  ::waitpid(shell, nullptr, WUNTRACED);
  ::kill(shell, SIGKILL);
  std::cout << "the shell has been killed" << std::endl;
  ::sleep(1);
  if (::kill(shell, 0) == 0) std::cout << "the shell: still here too, as a zombie\n";
  ::waitpid(shell, nullptr, 0);
}
