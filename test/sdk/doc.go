// Package sdk tests the SDKs as their users meet them: packed, installed outside the
// checkout, and run by the rbbench program. Its tests have the build tag sdks.
package sdk
