// Package sdk tests the SDKs as their users meet them: packed, installed outside the
// checkout, and run by the rbbench program. Its tests have the build tag sdks.
//
// Only a test that times nothing may be parallel: those run once the others are over. A test
// that must tell 5% from noise has a name that ends in Guide, and CI runs it on a quiet machine.
package sdk
