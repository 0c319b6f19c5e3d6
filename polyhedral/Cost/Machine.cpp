#include "polyhedral/Cost/Machine.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// Vitis HLS at 100 MHz, with single precision and block RAM. Logic and sums
/// of integers are chained within a cycle.
static Machine describeHls() {
  Machine hls{Machine::Kind::Hls, Machine::Pipelines::Rectangular};
  hls.latencies = {0, 1, 20, 4, 3, 10, 1, 8, 8, 1, 1};
  hls.ports = 2;
  hls.operationsPerCycle = 0;
  hls.launchCycles = 3;
  return hls;
}

/// One core of a recent x86 or Arm server. A miss is priced as it delays a
/// stream of accesses, most of whose latency is hidden.
static Machine describeCpu() {
  Machine cpu{Machine::Kind::Cpu, Machine::Pipelines::Innermost};
  cpu.latencies = {1, 3, 14, 3, 4, 14, 2, 20, 40, 4, 1};
  cpu.operationsPerCycle = 4;
  cpu.launchCycles = 16;
  cpu.vectorBytes = 32;
  cpu.caches = {{32 << 10, 64, 1},
                {1 << 20, 64, 3, 12},
                {64 << 12, 4096, 2},
                {1536 << 12, 4096, 10}};
  cpu.nominalSize = 1000;
  return cpu;
}

std::optional<Machine> poly::findMachine(std::string_view name) {
  if (name == "hls")
    return describeHls();
  if (name == "cpu")
    return describeCpu();
  return name == "cgra" ? std::optional(Machine()) : std::nullopt;
}

Fingerprint &poly::operator<<(Fingerprint &key, const Machine &machine) {
  std::vector<uint64_t> numbers = {machine.ports, machine.operationsPerCycle,
                                   machine.launchCycles, machine.vectorBytes,
                                   machine.nominalSize};
  numbers.insert(numbers.end(), machine.latencies.begin(),
                 machine.latencies.end());
  for (const Machine::Cache &cache : machine.caches)
    numbers.insert(numbers.end(), {cache.bytes, cache.lineBytes,
                                   cache.missCycles, cache.burstCycles});
  return key << machine.kind << machine.pipelines
             << std::vector<int64_t>(numbers.begin(), numbers.end());
}
