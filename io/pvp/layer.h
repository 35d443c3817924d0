#include "io/pvp/writer.h"
