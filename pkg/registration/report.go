package registration

import "github.com/go-json-experiment/json"

// Report is what only the running guard can know. The leader writes it on its Lease, which needs
// no further right, and still works when the rights that the report is about are gone.
type Report struct {
	Version  string    `json:"version"`
	Config   string    `json:"config"`
	Problems []Problem `json:"problems,omitempty"`
}

// Problem is one way in which the guard does less than its config asks.
type Problem struct {
	Problem string `json:"problem"`
	Detail  string `json:"detail"`
	Remedy  string `json:"remedy"`
}

func (r Report) String() string {
	text, _ := json.Marshal(r) // Its strings come from the API server and the config, so they are valid.
	return string(text)
}

// ParseReport takes a missing or damaged one for an empty one.
func ParseReport(text string) (r Report) {
	if json.Unmarshal([]byte(text), &r) != nil {
		return Report{}
	}
	return r
}
