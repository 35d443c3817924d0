// What an encoder's DictionaryConn has learned, kept apart from the column, which is built anew
// for each size of batch.
#ifndef HC_LIBRARY_ENCODER_LEARNING_H
#define HC_LIBRARY_ENCODER_LEARNING_H

#include "column/interface/conn.h"

typedef struct {
    hc_shape shape; // of an atom before it is padded for the stride; nb counts the atoms
    float *atoms;
    bool has_atoms; // otherwise they start as noise
    uint32_t seed;
    hc_buffer history; // the step, and the connection's other state; empty at first
} hc_learning;

// Gives what was learned to the connection, whose column must have been prepared.
bool hc_resume_learning(hc_learning *learning, hc_conn *conn);
// Takes it back from the connection, after each step.
bool hc_keep_learning(hc_learning *learning, hc_conn *conn);

#endif
