package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
)

// fillEtcd stores custom resources around the API server, which would take minutes to create them.
func (b *bench) fillEtcd(count int, build func(i int) (key string, object []byte, err error)) error {
	type put struct {
		Put struct {
			Key   []byte `json:"key"`
			Value []byte `json:"value"`
		} `json:"request_put"`
	}
	const batch = 100
	for first := 0; first < count; first += batch {
		puts := make([]put, min(batch, count-first))
		for i := range puts {
			key, object, err := build(first + i)
			if err != nil {
				return err
			}
			puts[i].Put.Key, puts[i].Put.Value = []byte("/registry/"+key), object
		}
		transaction, err := json.Marshal(map[string][]put{"success": puts})
		if err != nil {
			return err
		}
		response, err := http.Post(b.api.EtcdURL()+"/v3/kv/txn", "application/json", bytes.NewReader(transaction))
		if err != nil {
			return err
		}
		if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
			return fmt.Errorf("etcd answered %s", response.Status)
		}
	}
	return nil
}
