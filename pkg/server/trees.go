package server

import (
	"context"
	"log/slog"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// treeWatch follows every namespace while Accurate or HNC is enabled.
type treeWatch struct {
	namespaces *cluster.Mirror[*policy.Object]
	stop       context.CancelFunc
	// recalled stands in until the namespaces have been listed.
	recalled policy.Trees
}

func (w *treeWatch) switchTo(ctx context.Context, wanted bool, client *cluster.Client, log *slog.Logger) {
	switch {
	case wanted && w.namespaces == nil:
		w.namespaces = client.MirrorNamespaces()
		ctx, w.stop = context.WithCancel(ctx)
		go w.namespaces.Run(ctx, log)
	case !wanted && w.namespaces != nil:
		w.stop()
		*w = treeWatch{}
	}
}

func (w *treeWatch) recall(annotation string) {
	if w.namespaces != nil && w.namespaces.Revision() == 0 {
		w.recalled = cluster.ParseDiscovered(annotation).Trees
	}
}

func (w *treeWatch) of(p *policy.Policy) policy.Trees {
	if w.namespaces == nil || w.namespaces.Revision() == 0 {
		return w.recalled
	}
	return p.TreesOf(w.namespaces.ByName())
}
