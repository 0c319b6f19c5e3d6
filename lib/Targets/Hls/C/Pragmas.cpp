// The pragmas of Vitis HLS. They say only what the attributes of a loop do.

#include "Analysis/Effects.h"
#include "Analysis/HlsFacts.h"
#include "Model/LoopDirectives.h"
#include "Targets/Hls/C/FunctionWriter.h"

using namespace mlir;

namespace polyperfect::hls {

static Untranslatable misread(StringRef name, StringRef form) {
  return {"the attribute '" + name.str() + "' must be " + form.str()};
}

/// Nothing for `false` or no attribute, and 0 for one that gives no number.
static std::optional<uint64_t> readCount(Attribute attribute, StringRef name) {
  if (auto flag = dyn_cast_if_present<BoolAttr>(attribute))
    return flag.getValue() ? std::optional<uint64_t>(0) : std::nullopt;
  if (!attribute)
    return std::nullopt;
  if (isa<UnitAttr>(attribute))
    return 0;
  auto number = dyn_cast<IntegerAttr>(attribute);
  if (!number || !number.getValue().isIntN(31) ||
      (!number.getType().isUnsignedInteger() && number.getValue().isNegative()))
    throw misread(name, "a number from 0 to 2^31 - 1, or a flag");
  return number.getValue().getZExtValue();
}

Statements FunctionWriter::writePragmas(Operation *loop) {
  Statements pragmas;
  if (loop->getDiscardableAttrs().empty())
    return pragmas;
  auto add = [&](const Twine &text) {
    pragmas.push_back({("#pragma HLS " + text).str()});
  };
  auto count = [&](StringRef name) {
    return readCount(loop->getDiscardableAttr(name), name);
  };
  auto option = [](StringRef key, uint64_t number) {
    return number == 0 ? "" : " " + key.str() + "=" + std::to_string(number);
  };
  std::optional<uint64_t> ii = count(file.options.pipelineAttribute);
  if (auto directive = getPipelineDirective(loop, file.options);
      directive && !ii)
    ii = getTargetII(directive->getValue());
  if (!ii)
    ii = count(kII);
  if (ii)
    add("pipeline" + option("II", *ii) + (count("rewind") ? " rewind" : ""));
  if (std::optional<uint64_t> factor = count(file.options.unrollAttribute))
    add("unroll" + option("factor", *factor));
  if (loop->getDiscardableAttr(kFlatten))
    add(count(kFlatten) ? "loop_flatten" : "loop_flatten off");
  if (Attribute attribute = loop->getDiscardableAttr(kTripCount)) {
    auto trips = dyn_cast<DenseI64ArrayAttr>(attribute);
    if (!trips || trips.size() != 2 || trips[0] < 0 || trips[0] > trips[1])
      throw misread(kTripCount, "array<i64: least, greatest>");
    add("loop_tripcount min=" + Twine(trips[0]) + " max=" + Twine(trips[1]));
  }

  Attribute attribute = loop->getDiscardableAttr(kDistances);
  if (!attribute)
    return pragmas;
  auto entries = dyn_cast<ArrayAttr>(attribute);
  if (!entries || !llvm::all_of(entries, llvm::IsaPred<DictionaryAttr>))
    throw misread(kDistances, "a list of dictionaries");
  llvm::SmallDenseMap<uint64_t, Value> buffers;
  // Two distinct objects may be parts of one variable.
  llvm::StringMap<llvm::SmallPtrSet<const void *, 1>> objects;
  loop->walk([&](Operation *op) {
    std::optional<ElementAccess> access = asElementAccess(op);
    if (!access)
      return;
    objects[getArray(access->memref).name].insert(
        findBuffer(access->memref, false).identity);
    if (auto number = op->getAttrOfType<IntegerAttr>(kArray))
      buffers[number.getValue().getLimitedValue(INT32_MAX)] = access->memref;
  });
  for (auto [k, entry] :
       llvm::enumerate(entries.getAsRange<DictionaryAttr>())) {
    Value memref = buffers.lookup(k);
    if (!memref) {
      emitWarning(loop->getLoc())
          << "no access in this loop has " << kArray << " = " << k
          << ", so that array gets no dependence pragma";
      continue;
    }
    // A scalar is a register, whose dependences the tool sees.
    const Array &array = getArray(memref);
    if ((array.shape && array.shape->empty()) || objects[array.name].size() > 1)
      continue;
    auto claim = [&](const Twine &rest) {
      add("dependence variable=" + array.name + " type=inter " + rest);
      pragmas.back().target = array.local;
    };
    if (llvm::all_of(kDirections, [&, &entry = entry](StringRef direction) {
          return entry.get(direction) ==
                 BoolAttr::get(loop->getContext(), false);
        })) {
      claim("false");
      continue;
    }
    for (NamedAttribute own : entry) {
      StringRef direction = own.getName();
      std::optional<uint64_t> distance = readCount(own.getValue(), direction);
      if (!llvm::is_contained(kDirections, direction) || distance == 0U)
        throw misread(kDistances,
                      "made of RAW, WAR and WAW, each positive or false");
      claim("direction=" + direction +
            (distance ? option("distance", *distance) + " true" : " false"));
    }
  }
  return pragmas;
}

} // namespace polyperfect::hls
