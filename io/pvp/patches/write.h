#include "io/weights/write.h"
