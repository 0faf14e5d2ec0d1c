// Package e2e tests the command line as a user runs it. The test binary is
// itself the program, built around small games that misbehave on request.
package e2e
