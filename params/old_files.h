// Translates what older releases of PetaVision wrote into today's keywords and parameters.
#ifndef HC_PARAMS_OLD_FILES_H
#define HC_PARAMS_OLD_FILES_H

#include "params/document.h"

// Rewrites the document. Warns once of each translation, and refuses what has no equivalent.
bool hc_modernise(hc_document *document, hc_registry registry);

#endif
