package watchdog

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// usage is the memory of the process, in bytes.
type usage struct {
	// mapped counts against RLIMIT_AS, writable against RLIMIT_DATA, and touched against a cgroup's limit.
	mapped, writable, touched int64
}

// readUsage returns zeros if it cannot tell.
func readUsage(statm *os.File) usage {
	var text [128]byte
	n, _ := statm.ReadAt(text[:], 0)
	var size, resident, shared, unused, data int64
	_, _ = fmt.Sscan(string(text[:n]), &size, &resident, &shared, &unused, &unused, &data)
	page := int64(os.Getpagesize())
	return usage{mapped: size * page, writable: data * page, touched: (resident - shared) * page}
}

// resourceLimits returns those of RLIMIT_AS and RLIMIT_DATA that are set.
func resourceLimits() map[int]int64 {
	limits := map[int]int64{}
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			limits[resource] = int64(limit.Cur)
		}
	}
	return limits
}

// resourceLimit returns about how much memory the process may touch before the system refuses an allocation.
func resourceLimit(now usage) int64 {
	lowest := int64(math.MaxInt64)
	used := map[int]int64{unix.RLIMIT_AS: now.mapped, unix.RLIMIT_DATA: now.writable}
	for resource, limit := range resourceLimits() {
		lowest = min(lowest, limit-used[resource]+now.touched)
	}
	return lowest
}

// systemLimit returns how much memory the process may touch before the system kills it: that of the machine, or of a cgroup.
func systemLimit(root fs.FS) int64 {
	lowest := int64(math.MaxInt64)
	var machine unix.Sysinfo_t
	if unix.Sysinfo(&machine) == nil {
		lowest = int64(machine.Totalram) * int64(machine.Unit)
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		switch {
		case controllers == "":
			lowest = min(lowest, groupLimit(root, "sys/fs/cgroup", group, "memory.max"))
		case slices.Contains(strings.Split(controllers, ","), "memory"):
			lowest = min(lowest, groupLimit(root, "sys/fs/cgroup/memory", group, "memory.limit_in_bytes"))
		}
	}
	return lowest
}

// groupLimit returns the lowest limit of a cgroup and those above it. A container may see its own as the top one.
func groupLimit(root fs.FS, mount, group, file string) int64 {
	lowest := int64(math.MaxInt64)
	for group = path.Join("/", group); ; group = path.Dir(group) {
		text, _ := fs.ReadFile(root, path.Join(mount, group, file))
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			lowest = min(lowest, limit)
		}
		if group == "/" {
			return lowest
		}
	}
}

// withMargin leaves room for the program's code, for its children, and for what it takes between two samples.
func withMargin(limit int64) int64 { return limit - limit/8 }
