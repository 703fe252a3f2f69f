package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// cpuTime adds up the threads' scheduler statistics, which are finer than the ticks in stat.
func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var running int64
		content, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(content), &running)
		total += time.Duration(running)
	}
	return total
}

const current, peak = "VmRSS:", "VmHWM:"

// memory returns a figure in MiB, or 0 once the process has ended.
func memory(pid int, figure string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), figure)
	var kib float64
	_, _ = fmt.Sscan(rest, &kib)
	return kib / 1024
}
