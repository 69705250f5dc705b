package proxy_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/tfshim/tfshim/proxy"
)

// A proxy that names each call and forwards it, in front of a service that it knows nothing about.
func Example() {
	behind := grpc.NewServer()
	grpc_health_v1.RegisterHealthServer(behind, health.NewServer())
	upstream := listenAndDial(behind)
	defer behind.Stop()

	naming := proxy.Proxy{
		Upstream: func() (grpc.ClientConnInterface, error) { return upstream, nil },
		Hook: func(call *proxy.Call) error {
			fmt.Println("forwarding", call.Method)
			return call.Forward()
		},
	}
	front := grpc.NewServer(naming.ServerOptions()...)
	client := grpc_health_v1.NewHealthClient(listenAndDial(front))
	defer front.Stop()

	reply, err := client.Check(context.Background(), &grpc_health_v1.HealthCheckRequest{})
	fmt.Println(reply.GetStatus(), err)
	// Output:
	// forwarding /grpc.health.v1.Health/Check
	// SERVING <nil>
}

func listenAndDial(server *grpc.Server) *grpc.ClientConn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	connection, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	return connection
}
