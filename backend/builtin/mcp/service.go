package mcp

import "sidepocket/backend/agent"

type Service struct{}

func (s *Service) Close() {}

func (s *Service) Module() agent.Module { return agent.Module{Name: "mcp"} }
