package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// progress is one line that rewrites itself on a terminal, and nothing anywhere else.
type progress struct {
	terminal io.Writer
	shown    bool
}

func newProgress(errOut io.Writer) *progress {
	if f, isFile := errOut.(*os.File); isFile && term.IsTerminal(int(f.Fd())) {
		return &progress{terminal: f}
	}
	return &progress{terminal: io.Discard}
}

func (p *progress) show(text string) {
	fmt.Fprint(p.terminal, "\r\x1b[K", text)
	p.shown = true
}

func (p *progress) clear() {
	if p.shown {
		p.show("")
		p.shown = false
	}
}

// before clears the line ahead of each write to out, which may be the same terminal.
func (p *progress) before(out io.Writer) io.Writer { return clearingWriter{p, out} }

type clearingWriter struct {
	progress *progress
	out      io.Writer
}

func (w clearingWriter) Write(text []byte) (int, error) {
	w.progress.clear()
	return w.out.Write(text)
}
