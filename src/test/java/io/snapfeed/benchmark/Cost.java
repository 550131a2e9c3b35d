package io.snapfeed.benchmark;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;

/** What some work took, in seconds, and the machine's load at its end. */
record Cost(double cpu, double wall, double load) {
  /** The clock gives the CPU seconds so far of all that is to be counted. */
  static Cost of(DoubleSupplier cpuClock, Callable<?> work) throws Exception {
    System.gc();
    double cpu = cpuClock.getAsDouble();
    long start = System.nanoTime();
    work.call();
    return new Cost(
        cpuClock.getAsDouble() - cpu, (System.nanoTime() - start) / 1e9, Benchmarks.load());
  }

  /** Counts this whole process: its garbage collector and compilers too. */
  static Cost of(Callable<?> work) throws Exception {
    return of(() -> cpuOf(ProcessHandle.current()), work);
  }

  static double cpuOf(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
  }

  static Cost median(List<Cost> costs) {
    return new Cost(median(costs, Cost::cpu), median(costs, Cost::wall), median(costs, Cost::load));
  }

  private static double median(List<Cost> costs, ToDoubleFunction<Cost> part) {
    return Race.percentile(costs.stream().mapToDouble(part).boxed().toList(), 50);
  }

  void print(String name) {
    printBeside(name, this);
  }

  /** Also says how many times the other's cost this is. */
  void printBeside(String name, Cost other) {
    Benchmarks.print(
        "  %-44s CPU %7.2f s %6.2f x   wall %7.2f s %6.2f x   load %.1f",
        name, cpu, cpu / other.cpu, wall, wall / other.wall, load);
  }
}
