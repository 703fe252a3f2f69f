package webhook

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// WarningPrefix is there because kubectl and controllers do not say which webhook sent a warning.
	WarningPrefix = "karmada-guard: "
	// maxAuditBytes keeps one odd Work from flooding the audit log.
	maxAuditBytes = 2048
)

// output builds JSON by appending. On a namespace's review, reflection cost as much as the decision.
type output []byte

func (o output) raw(text string) output { return append(o, text...) }

func (o output) text(text string) output {
	// Invalid UTF-8, as where a long key was cut, is reported but still written as U+FFFD.
	o, _ = jsontext.AppendQuote(o, text)
	return o
}

// respond appends an AdmissionReview of admission.k8s.io/v1.
func respond(out output, review decode.Review, decision policy.Decision) output {
	out = out.raw(`{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":`).text(review.UID)
	if decision.Refusal != "" {
		out = out.raw(`,"allowed":false,"status":{"code":403,"reason":"Forbidden","message":`).text(decision.Refusal).raw("}")
	} else {
		out = out.raw(`,"allowed":true`)
	}
	if len(decision.Edits)+len(decision.Patch) > 0 {
		var space [2048]byte
		out = base64.StdEncoding.AppendEncode(out.raw(`,"patchType":"JSONPatch","patch":"`), jsonPatch(space[:0], review.Object, decision.Edits, decision.Patch))
		out = out.raw(`"`)
	}
	if len(decision.Warnings) > 0 {
		out = out.raw(`,"warnings":[`)
		for _, warning := range decision.Warnings {
			out = out.text(WarningPrefix + warning).raw(",")
		}
		out = auditAnnotations(out.closed(']').raw(`,"auditAnnotations":{`), decision).closed('}')
	}
	return out.raw("}}")
}

// closed ends a list or an object whose members were each followed by a comma.
func (o output) closed(closing byte) output {
	if o[len(o)-1] == ',' {
		o = o[:len(o)-1]
	}
	return append(o, closing)
}

// auditAnnotations names changed keys in the values, since an audit key may not hold a slash.
func auditAnnotations(out output, decision policy.Decision) output {
	if len(decision.Edits) == 0 {
		return out.raw(`"warned":`).text(clip(strings.Join(decision.Warnings, "; ")))
	}
	for _, change := range [...]struct {
		name   string
		field  policy.Field
		remove bool
	}{
		{`"set-labels":`, policy.Labels, false}, {`"set-annotations":`, policy.Annotations, false},
		{`"removed-labels":`, policy.Labels, true}, {`"removed-annotations":`, policy.Annotations, true},
	} {
		keys := make([]string, 0, 8)
		for _, edit := range decision.Edits {
			if edit.Cause != "" && edit.Field == change.field && edit.Remove == change.remove {
				keys = append(keys, edit.Key)
			}
		}
		if slices.Sort(keys); len(keys) > 0 {
			out = out.raw(change.name).text(clip(strings.Join(slices.Compact(keys), ","))).raw(",")
		}
	}
	return out
}

func clip(value string) string {
	if len(value) <= maxAuditBytes {
		return value
	}
	return value[:maxAuditBytes] + "..."
}
