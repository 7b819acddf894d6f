// Runs the workloads named on the command line, or lists them all for --list.
#include <algorithm>
#include <cstdio>
#include <string_view>

void saxpy();
void dot();
void jacobi();
void julia();
void nbody();
void raymarch();
void mpm2d();
void mpm3d();
void shell();
void bins();
void life();
void pathtrace();
void spmv();
void advect();
void diffuse();
void acoustic();

struct Workload {
  const char *name;
  void (*run)();
};

static const Workload WORKLOADS[] = {
    {"saxpy", saxpy},
    {"dot", dot},
    {"jacobi", jacobi},
    {"julia", julia},
    {"nbody", nbody},
    {"raymarch", raymarch},
    {"mpm2d", mpm2d},
    {"mpm3d", mpm3d},
    {"shell", shell},
    {"bins", bins},
    {"life", life},
    {"pathtrace", pathtrace},
    {"spmv", spmv},
    {"advect", advect},
    {"diffuse", diffuse},
    {"acoustic", acoustic},
};

int main(int argc, char **argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--list") {
    printf("workloads:");
    for (const Workload &workload : WORKLOADS) {
      printf(" %s", workload.name);
    }
    printf("\n");
    return 0;
  }
  for (int i = 1; i < argc; i++) {
    std::string_view name = argv[i];
    auto is_named = [&](const Workload &workload) { return workload.name == name; };
    const Workload *found = std::find_if(std::begin(WORKLOADS), std::end(WORKLOADS), is_named);
    if (found == std::end(WORKLOADS)) {
      fprintf(stderr, "unknown workload '%s'; --list gives their names\n", argv[i]);
      return 2;
    }
    found->run();
  }
}
