// An item of the worklist whose nest is rewritten in a draft.
#ifndef POLYPERFECT_LIB_TRANSFORMS_DRAFTITEM_H
#define POLYPERFECT_LIB_TRANSFORMS_DRAFTITEM_H

#include "Loops/Draft.h"
#include "Transforms/PerfectItem.h"

namespace polyperfect {

/// `item`, for the only loop of `draft`, which is raised.
WorkItem makeItemFor(const Draft &draft, WorkItem item);

/// The outcome if the draft is dropped.
ItemOutcome leaveAsItWas(const WorkItem &item,
                         std::optional<Obstacle> obstacle);

/// Commits `draft`, and enters its loops in `outcome`.
void commitDraft(Draft &draft, ItemOutcome &outcome);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_DRAFTITEM_H
