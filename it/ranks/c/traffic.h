// Traffic that has nothing to do with the job, as any real host has.
#ifndef FIXTURE_TRAFFIC_H_
#define FIXTURE_TRAFFIC_H_

// Keeps sending to an unused address on this host's link, so that the host
// broadcasts ARP requests. Call it before the first request.
int traffic_start(void);

#endif  // FIXTURE_TRAFFIC_H_
