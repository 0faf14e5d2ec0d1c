package libretro

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Locate finds an installed core by its bare file name, such as
// nestopia_libretro.so. The extension may be left out.
func Locate(name string) (path string, found bool) {
	if name != filepath.Base(name) || !strings.Contains(name, "_libretro") {
		return "", false
	}
	extension, folders := installed()
	if filepath.Ext(name) == "" {
		name += extension
	}
	for _, folder := range append([]string{os.Getenv("LIBRETRO_DIRECTORY")}, folders...) {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); folder != "" && err == nil && info.Mode().IsRegular() {
			return path, true
		}
	}
	return "", false
}

// installed says how this system names cores, and where RetroArch and
// packages put them. The user's own come first.
func installed() (extension string, folders []string) {
	under := func(userFolder func() (string, error), path string) {
		if root, err := userFolder(); err == nil {
			folders = append(folders, filepath.Join(root, path))
		}
	}
	switch runtime.GOOS {
	case "windows":
		under(os.UserConfigDir, "RetroArch/cores")
		return ".dll", append(folders, `C:\RetroArch-Win64\cores`)
	case "darwin":
		under(os.UserConfigDir, "RetroArch/cores")
		return ".dylib", folders
	}
	under(os.UserConfigDir, "retroarch/cores")
	under(os.UserHomeDir, ".var/app/org.libretro.RetroArch/config/retroarch/cores")
	machine := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	return ".so", append(folders, "/usr/local/lib/libretro", "/usr/lib/"+machine+"-linux-gnu/libretro", "/usr/lib64/libretro", "/usr/lib/libretro")
}
