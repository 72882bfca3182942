#include "speechprivacy/detect/model.h"

#include <bit>

// The build defines WEIGHTS_PATH, WEIGHTS_BYTES and WEIGHTS_SHA256.
asm(".pushsection .rodata\n"
    ".balign 64\n"
    ".globl speechprivacy_weights\n"
    ".hidden speechprivacy_weights\n"
    "speechprivacy_weights:\n"
    ".incbin \"" WEIGHTS_PATH
    "\"\n"
    ".popsection");

extern "C" const speechprivacy::model::Weights speechprivacy_weights;

namespace speechprivacy::model {

static_assert(sizeof(Weights) == WEIGHTS_BYTES, "weights.bin was exported for another network");
static_assert(std::endian::native == std::endian::little, "weights.bin is little-endian");

const Weights& weights() { return speechprivacy_weights; }

const char* weights_id() { return WEIGHTS_SHA256; }

}  // namespace speechprivacy::model
