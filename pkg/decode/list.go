package decode

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// List visits the items of a list as they arrive, so that a page of large
// objects is never held whole. It returns the token for the next page.
func List(r io.Reader, visit func(*policy.Object)) (next string, err error) {
	page := struct {
		Metadata struct {
			Continue string `json:"continue"`
		} `json:"metadata"`
		Items items `json:"items"`
	}{Items: items{visit}}
	err = json.UnmarshalRead(r, &page, allowDuplicates)
	return page.Metadata.Continue, withoutInput(err)
}

type items struct{ visit func(*policy.Object) }

func (i *items) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '[' {
		return d.SkipValue()
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	for d.PeekKind() != ']' {
		var item object
		if err := json.UnmarshalDecode(d, &item); err != nil {
			return err
		}
		i.visit(item.forPolicy())
	}
	_, err := d.ReadToken()
	return err
}
