package dl

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
)

// target is what a binary's header says it is for.
type target struct {
	system   string   // as GOOS
	machines []string // as GOARCH, where Go has a name for it
	library  bool
	size     uint64 // how long the file must be, if known
}

var systemNames = map[string]string{"linux": "Linux (ELF)", "darwin": "macOS (Mach-O)", "windows": "Windows (PE)"}

// checkFormat catches what loaders report badly: glibc says that a library for
// another processor does not exist, and dies of SIGBUS on a truncated one.
func checkFormat(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	t, ok := readTarget(file)
	switch {
	case info.IsDir():
		return errors.New("is a folder: name the library file")
	case !ok || t.size > uint64(info.Size()):
		return errors.New("not a shared library, or a damaged one: build it again, with cc -shared or as a Rust cdylib")
	case t.system != runtime.GOOS:
		return fmt.Errorf("built for %s, but this is %s: build it for this system", systemNames[t.system], runtime.GOOS)
	case !slices.Contains(t.machines, runtime.GOARCH):
		return fmt.Errorf("built for the %s architecture, but rbbench runs as %s: build it for %[2]s", strings.Join(t.machines, " and "), runtime.GOARCH)
	case !t.library:
		return errors.New("a program or an object file, not a shared library: link it with -shared")
	}
	return nil
}

func readTarget(file *os.File) (target, bool) {
	if f, err := elf.NewFile(file); err == nil {
		t := target{system: "linux", library: f.Type == elf.ET_DYN}
		t.machines = []string{machineName(f.Machine, map[elf.Machine]string{
			elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64", elf.EM_386: "386", elf.EM_ARM: "arm",
		})}
		for _, segment := range f.Progs {
			if segment.Type == elf.PT_LOAD {
				t.size = max(t.size, segment.Off+segment.Filesz)
			}
		}
		return t, true
	}
	if f, err := macho.NewFile(file); err == nil {
		return machOTarget(f), true
	}
	if fat, err := macho.NewFatFile(file); err == nil {
		t := machOTarget(fat.Arches[0].File)
		for _, arch := range fat.Arches[1:] {
			t.machines = append(t.machines, machOTarget(arch.File).machines...)
		}
		return t, true
	}
	// Without an optional header, a run of zeros passes for PE.
	if f, err := pe.NewFile(file); err == nil && f.OptionalHeader != nil {
		machine := machineName(f.Machine, map[uint16]string{
			pe.IMAGE_FILE_MACHINE_AMD64: "amd64", pe.IMAGE_FILE_MACHINE_ARM64: "arm64", pe.IMAGE_FILE_MACHINE_I386: "386",
		})
		return target{system: "windows", machines: []string{machine}, library: f.Characteristics&pe.IMAGE_FILE_DLL != 0}, true
	}
	return target{}, false
}

func machOTarget(f *macho.File) target {
	machine := machineName(f.Cpu, map[macho.Cpu]string{macho.CpuAmd64: "amd64", macho.CpuArm64: "arm64", macho.Cpu386: "386"})
	return target{system: "darwin", machines: []string{machine}, library: f.Type == macho.TypeDylib || f.Type == macho.TypeBundle}
}

func machineName[M comparable](machine M, names map[M]string) string {
	if name, ok := names[machine]; ok {
		return name
	}
	return fmt.Sprint(machine)
}
