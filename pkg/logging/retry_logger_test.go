package logging

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTroubleLogsEachErrorOnce(t *testing.T) {
	var out strings.Builder
	retries := RetryLogger{Log: slog.New(slog.NewTextHandler(&out, nil)), Failing: "failing", Recovered: "recovered"}
	get, put := errors.New("get"), errors.New("put")
	for _, err := range []error{nil, get, put, get, put, nil, nil, get} {
		retries.Report(err)
	}
	assert.Regexp(t, `^.*failing error=get\n.*failing error=put\n.*recovered\n.*failing error=get\n$`, out.String())
}
