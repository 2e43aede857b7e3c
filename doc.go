// Package intray gives every user of an application an inbox, a live stream
// and approvals, on the PostgreSQL that the application already has.
//
// A host makes one [Tray], starts it and mounts its handler. Each part of the
// host that posts is handed a [Plugin], which can post under its own name and
// do nothing else.
//
// The tables are the truth. The bus between replicas only signals, and clients
// refetch, so a fault costs a refetch and never a notice.
package intray
