//go:build compat

package compat

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func TestTheExportedAPIOnlyGrows(t *testing.T) {
	needBuilds(t)
	for _, change := range apidiff.ModuleChanges(publicAPI(t, release), publicAPI(t, today)).Changes {
		if !change.Compatible {
			t.Error(change.Message)
		}
	}
}

// publicAPI loads the packages that another module can import.
func publicAPI(t *testing.T, v *version) *apidiff.Module {
	t.Helper()
	all, err := packages.Load(&packages.Config{Dir: v.tree, Mode: packages.NeedName | packages.NeedTypes}, "./...")
	if err != nil {
		t.Fatal(err)
	}
	api := &apidiff.Module{Path: module}
	for _, p := range all {
		if len(p.Errors) > 0 {
			t.Fatalf("%s of %s: %v", p.PkgPath, v.name, p.Errors)
		}
		if p.Name != "main" && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			api.Packages = append(api.Packages, p.Types)
		}
	}
	if len(api.Packages) == 0 {
		t.Fatalf("%s has no public package", v.tree)
	}
	return api
}
