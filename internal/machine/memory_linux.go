package machine

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime/metrics"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/machine/cgroup"
)

// heapArena is the step in which Go takes address space. The rest of the last one
// looks used, and is not.
const heapArena = 64 << 20

var root = os.DirFS("/")

// SharedMemory returns the tightest of the limits that other processes share.
func SharedMemory() Memory { return sharedMemory(root) }

func sharedMemory(files fs.FS) (least Memory) {
	system := figures(files, "proc/meminfo")
	swap := system["SwapFree"]
	if available, known := system["MemAvailable"]; known {
		least = Memory{Free: available + swap, Limit: "on this machine", Shared: true}
	}
	groups, names := cgroup.Find(files, "memory"), memoryV1
	if groups.V2 {
		names = memoryV2
	}
	for _, dir := range groups.Dirs {
		least = tighter(least, names.freeIn(files, dir, swap))
	}
	return least
}

// memoryFiles names the files of one version of control groups.
type memoryFiles struct {
	limit, usage         string
	swapLimit, swapUsage string
	swapIncludesMemory   bool
	// reclaimable are the keys in memory.stat of what the kernel can drop.
	reclaimable []string
}

var (
	memoryV1 = memoryFiles{
		limit: "memory.limit_in_bytes", usage: "memory.usage_in_bytes",
		swapLimit: "memory.memsw.limit_in_bytes", swapUsage: "memory.memsw.usage_in_bytes", swapIncludesMemory: true,
		reclaimable: []string{"total_active_file", "total_inactive_file"},
	}
	memoryV2 = memoryFiles{
		limit: "memory.max", usage: "memory.current",
		swapLimit: "memory.swap.max", swapUsage: "memory.swap.current",
		reclaimable: []string{"active_file", "inactive_file", "slab_reclaimable"},
	}
)

func (c memoryFiles) freeIn(files fs.FS, dir string, swap int64) Memory {
	free, limited := headroom(files, dir, c.limit, c.usage)
	if !limited {
		return Memory{}
	}
	switch swapFree, limited := headroom(files, dir, c.swapLimit, c.swapUsage); {
	case !limited:
		free += swap
	case c.swapIncludesMemory:
		free = min(free+swap, swapFree)
	default:
		free += min(swap, swapFree)
	}
	stat := figures(files, path.Join(dir, "memory.stat"))
	for _, key := range c.reclaimable {
		free += stat[key]
	}
	return Memory{Free: max(free, 0), Limit: "under the container's memory limit (cgroup)", Shared: true}
}

// headroom subtracts one file's number from another's. No limit is written as
// "max", or as a number near the largest.
func headroom(files fs.FS, dir, limitFile, usageFile string) (free int64, limited bool) {
	number := func(name string) (int64, error) {
		text, _ := fs.ReadFile(files, path.Join(dir, name)) // a missing file has no number
		return strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	}
	limit, err := number(limitFile)
	usage, _ := number(usageFile) // 0 errs high
	return limit - usage, err == nil && limit < math.MaxInt64/2
}

// ownMemory returns the tighter of the limits on this process alone.
func ownMemory() Memory {
	status := figures(root, "proc/self/status")
	// Go never gives address space back, but uses it again.
	idle := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(idle)
	reusable := int64(idle[0].Value.Uint64() + idle[1].Value.Uint64())
	return tighter(
		underRlimit(unix.RLIMIT_AS, status["VmSize"]-reusable-heapArena, "under ulimit -v"),
		underRlimit(unix.RLIMIT_DATA, status["VmData"]-reusable, "under ulimit -d"))
}

func underRlimit(resource int, used int64, name string) Memory {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur > math.MaxInt64/2 {
		return Memory{}
	}
	return Memory{Free: max(int64(limit.Cur)-used, 0), Limit: name}
}

// Resident returns the bytes of memory that this process has touched and holds.
func Resident() int64 { return figures(root, "proc/self/status")["RssAnon"] }

// ResidentOf is Resident for another process.
func ResidentOf(pid int) int64 { return figures(root, "proc/"+strconv.Itoa(pid)+"/status")["RssAnon"] }

// OOMKills counts the processes that the kernel has killed for lack of memory.
func OOMKills() int64 { return figures(root, "proc/vmstat")["oom_kill"] }

// figures reads a file of lines such as "VmSize: 12 kB" and "oom_kill 3".
func figures(files fs.FS, name string) map[string]int64 {
	found := map[string]int64{}
	text, _ := fs.ReadFile(files, name) // a missing file has none
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		n, _ := strconv.ParseInt(fields[1], 10, 64) // nobody asks for the others
		if fields[len(fields)-1] == "kB" {
			n <<= 10
		}
		found[strings.TrimSuffix(fields[0], ":")] = n
	}
	return found
}
