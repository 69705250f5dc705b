package launch

import "google.golang.org/grpc"

const (
	// window is fixed because gRPC otherwise measures the link with a ping after each burst of data.
	window = 4 << 20
	// workers keep their grown stacks from call to call. Core makes ten calls at once by default, and more get new goroutines.
	workers = 12
	// ballast is memory that the collector counts and that is never touched. The live heap is so small that the collector would otherwise
	// run every hundred calls; a higher GOGC would multiply the memory of large values too.
	ballast = 8 << 20
)

func serverTuning() []grpc.ServerOption {
	return []grpc.ServerOption{grpc.NumStreamWorkers(workers), grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window)}
}

func clientTuning() []grpc.DialOption {
	return []grpc.DialOption{grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window), grpc.WithDisableRetry()}
}
