"""Keeps the rosters of a hub's gates like its own, over an untrusted broker.

    gate.follower -> hub.sync   Report: its position, the features it lacks, its new journal entries
    hub.sync -> gate.follower   Update: withdrawals, the next page of people, features, the lockdown

The hub lists everyone in the order of their latest change (store.ledger), and a gate's position
is a cursor into that list. The gate stages the pages and their features on disk, and puts them in
force in one transaction (gate.replica). The hub answers each gate's latest report at once, and
again whenever there is news. Both sides are handed messages and the time; the daemon moves them.

These invariants hold however the broker loses, repeats, delays, reorders or forges messages:

1. The hub is the roster's only writer, and every message is signed and encrypted for one gate and
   one direction (signing.envelope).
2. A gate takes an update only if it answers a recent nonce of its own and continues from exactly
   its position, so its version never goes back (gate.trust).
3. A report says all that the hub needs, so the next one repairs any loss.
4. New rights come into force as a whole version. Only what takes a right away runs ahead.
5. A gate gets only the people whom it may admit and the traits that it senses (hub.updates). It
   knows everyone else by a random pseudonym.
6. The hub adopts each journal entry once and in order, checked against the gate's hash chain
   (hub.journal_collection).
7. A restored hub sends no roster to a gate whose version it has lost until that gate has returned
   its withdrawals and recovery records. The hub believes only those that it made itself, and
   recovery grants no person a right of their own (recovery).
"""
