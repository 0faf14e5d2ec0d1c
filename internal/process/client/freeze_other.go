//go:build !linux

package client

// freeze does nothing here, so an idle process only parks its workers.
func (p *child) freeze(bool) {}
