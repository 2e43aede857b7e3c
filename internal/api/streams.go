package api

import (
	"github.com/intray-go/intray/internal/check"
	"github.com/intray-go/intray/internal/stream"
	"github.com/intray-go/intray/problem"
)

func (s *Server) streamRoutes() []route {
	return []route{
		endpoint(route{
			pattern: "GET /api/v1/me/stream", name: "streamMine", callers: people,
			summary: "Hear when my items or held operations change",
			events:  []string{"resync", "inbox", "held", "ping", "reconnect", "evicted"},
		}, s.streamMine),
		endpoint(route{
			pattern: "GET /api/v1/stream", name: "streamCluster", callers: people,
			summary: "Hear the topics that are signalled on a cluster",
			events:  []string{"resync", "changed", "ping", "reconnect", "evicted"},
		}, s.streamCluster),
		endpoint(route{
			pattern: "POST /api/v1/clusters/{id}/signals", name: "signalCluster", callers: sources,
			summary: "Signal a topic to a cluster's streams",
		}, s.signalCluster),
	}
}

func (s *Server) streamMine(c *call, _ none) (written, error) {
	return written{}, s.Hub.Serve(c.w, c.r, c.person, "")
}

type clusterQuery struct {
	Cluster string `query:"clusterId" required:"true" doc:"A cluster on which the caller holds cluster:read."`
}

func (s *Server) streamCluster(c *call, in clusterQuery) (written, error) {
	if err := check.ID("clusterId", in.Cluster); err != nil {
		return written{}, err
	}
	if can, err := s.Directory.Can(c, s.Pool, c.person.User, stream.ClusterPermission, in.Cluster); err != nil {
		return written{}, err
	} else if !can {
		return written{}, problem.Forbidden("you need the permission %s on cluster %s", stream.ClusterPermission, check.Quote(in.Cluster))
	}
	return written{}, s.Hub.Serve(c.w, c.r, c.person, in.Cluster)
}

type signalRequest struct {
	Topic string `json:"topic" doc:"Spelled like a source's name."`
}

func (s *Server) signalCluster(c *call, in signalRequest) (none, error) {
	return none{}, stream.SignalCluster(c, s.Pool, c.r.PathValue("id"), in.Topic)
}
