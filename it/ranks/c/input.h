// Defects in the reading of requests. comms_rank.h reads them correctly, so
// these spoil standard input before it gets there.
#ifndef FIXTURE_INPUT_H_
#define FIXTURE_INPUT_H_

// Does nothing unless such a defect is planted.
int plant_input_defects(void);

#endif  // FIXTURE_INPUT_H_
