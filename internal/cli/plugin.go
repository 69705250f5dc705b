package cli

import "os"

// servePlugin is the face that core starts as a provider. self is argv[0].
func servePlugin(_ environment, self string) int {
	say(os.Stderr, "%s: this build cannot serve as a provider", self)
	return exitProblem
}
