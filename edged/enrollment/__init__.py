"""Enrols people: from the sensors, files or uploads to one change of the roster.

1. Gather. `guide` tells a person what to do and reports each sample as an event. It calls
   `capture`, which runs in the daemon that has the sensors and holds the lane meanwhile. Files
   and uploads skip this step. Either way, the result is an `Applicant` with offered samples.
2. Prepare. `enroll.prepare` crops each sample, extracts its features and refuses a poor one.
3. Check. `objections` looks for what would let one person pass as another: one person under two
   ids (`duplicates`), or two people under one id (`consistency`). An operator may overrule any
   objection except a clear match with a revoked person.
4. Store. `enroll.enroll` applies the whole batch as one `Change`, or nothing, and then brings the
   gallery cache up to date.
5. Test. After a live enrolment, `guide` shows what the gate would decide about one more visit.
"""
