package rawio

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func connectedPair(t *testing.T) (near, far net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	ready := func(connection net.Conn, err error) net.Conn {
		if err == nil {
			connection, err = Socket(connection)
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = connection.Close() })
		return connection
	}
	return ready(net.Dial("tcp", listener.Addr().String())), ready(listener.Accept())
}

func TestASocketCarriesMoreThanItsBuffersHoldAndThenEnds(t *testing.T) {
	near, far := connectedPair(t)
	sent := make([]byte, 32<<20)
	_, _ = rand.Read(sent)
	written := make(chan error)
	go func() {
		_, err := near.Write(sent)
		written <- errors.Join(err, near.Close())
	}()
	received, err := io.ReadAll(far)
	if err := errors.Join(err, <-written); err != nil || !bytes.Equal(received, sent) {
		t.Errorf("%d of %d bytes: %v", len(received), len(sent), err)
	}
}

func TestAReadEndsAtItsDeadlineAndOnClose(t *testing.T) {
	near, far := connectedPair(t)
	_ = near.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
	if _, err := near.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("at the deadline: %v", err)
	}
	time.AfterFunc(10*time.Millisecond, func() { _ = far.Close() })
	if _, err := far.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
		t.Errorf("on close: %v", err)
	}
}

func TestAWriteToAPeerThatHasGoneFails(t *testing.T) {
	near, far := connectedPair(t)
	_ = far.Close()
	for range 1000 {
		if _, err := near.Write(make([]byte, 1<<20)); err != nil {
			return
		}
	}
	t.Error("every write succeeded")
}

func TestWritesToAFileFollowEachOther(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "lines"))
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(Write(file, []byte("one\n")), Write(file, nil), Write(file, []byte("two\n")), file.Close())
	if text, _ := os.ReadFile(file.Name()); err != nil || string(text) != "one\ntwo\n" {
		t.Errorf("%q, %v", text, err)
	}
}

func TestAFailedWriteNamesTheFile(t *testing.T) {
	readOnly, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = readOnly.Close() }()
	if err := Write(readOnly, []byte("text")); err == nil || !strings.HasPrefix(err.Error(), "write "+os.DevNull+": ") {
		t.Error(err)
	}
}
