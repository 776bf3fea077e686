package watch

import "sidepocket/backend/agent"

type Service struct{}

func (s *Service) Close() {}

func (s *Service) Start() {}

func (s *Service) PullModule() agent.Module { return agent.Module{Name: "watches"} }

func (s *Service) RepoModule() agent.Module { return agent.Module{Name: "repoWatches"} }
