// Package rawio reads and writes without telling Go's scheduler of the system calls.
//
// An ordinary system call in an idle process wakes the runtime's monitor thread, which then polls every 20 µs.
// The plugin is idle before most messages, so that thread would take a seventh of the plugin's CPU time.
// A raw call that blocks holds up other goroutines, so the package is only for Go's sockets, which never block,
// and for a file that the other goroutines would wait for anyway.
package rawio
