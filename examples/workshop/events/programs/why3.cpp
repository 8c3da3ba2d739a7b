// Why stage 3: the obvious way to run a program waits for it, and cannot say if it ever ran.

#include <sys/wait.h>

#include <cstdlib>
#include <iostream>

int main() {
  const int missing = std::system("./no-such-program 2>/dev/null");
  const int failing = std::system("exit 127");
  std::cout << "a program that does not exist: exit " << WEXITSTATUS(missing) << '\n';
  std::cout << "one that runs, and fails:      exit " << WEXITSTATUS(failing) << '\n';
}
