package harness

import (
	"context"
	"regexp"
	"strconv"
)

// GuardCalls selects the API server's own count of its calls to the guard.
var GuardCalls = regexp.MustCompile(`(?m)^apiserver_admission_webhook_admission_duration_seconds_count\{name="[a-z-]+\.karmada-guard\.io".*\} (\d+)$`)

// Count adds up the API server's series that match. The expression's group is the value.
func (s *APIServer) Count(ctx context.Context, series *regexp.Regexp) (total int, err error) {
	metrics, err := s.RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	for _, match := range series.FindAllSubmatch(metrics, -1) {
		count, _ := strconv.Atoi(string(match[1])) // The group holds digits.
		total += count
	}
	return total, err
}
