// Package filelock locks files. The system drops a lock with its process, so a
// lock also tells whether that process lives.
package filelock
