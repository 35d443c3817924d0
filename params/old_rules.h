// Two numerical rules of earlier PetaVisions that today's parameters can express. Both functions
// rewrite the document, with one warning, and refuse a case that has no exact modern form.
#ifndef HC_PARAMS_OLD_RULES_H
#define HC_PARAMS_OLD_RULES_H

#include "params/document.h"

// Replaces momentumTau and momentumMethod = "alex" in a MomentumConn.
bool hc_translate_momentum(hc_document *document, hc_group *conn);
// Replaces the column's dtAdaptFlag and its companions by an AdaptiveTimeScaleProbe or by fixed
// steps, and an ANNNormalizedErrorLayer that no longer has a part in the time step by an
// ANNErrorLayer.
bool hc_translate_time_steps(hc_document *document, hc_registry registry);

#endif
