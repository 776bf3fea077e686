package phone

import (
	"context"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/task"
)

// Drive has a driver choose the steps for the message that is about to be posted with key, to a task whose model is
// task.DriverModel. forget is for when that run has ended.
func (s *Service) Drive(key string, driver task.Driver) (forget func()) {
	s.drivers.Store(key, driver)
	return func() { s.drivers.Delete(key) }
}

func (s *Service) beginDriven(ctx context.Context, setup agent.Setup, options task.Options) (agent.Policy, error) {
	driver, found := s.drivers.Load(setup.Session.Key)
	if !found {
		return nil, noDriver()
	}
	lease, err := s.borrow(ctx, setup)
	if err != nil {
		return nil, err
	}
	options.Lease, options.Driver, options.Grid = lease, driver.(task.Driver), false
	return task.New(setup, options), nil
}

func noDriver() error {
	return fault.New(fault.NoModel, "The steps of this session came from another agent, and it has no model of its own.").
		Fix("Choose a model to go on here.")
}

// driverModel holds a model's place, and is never asked for a step.
type driverModel struct{}

func (driverModel) Info() agent.ModelInfo {
	return agent.ModelInfo{Ref: task.DriverModel, Provider: "mcp", Name: "Another agent", Vision: true, Tools: true}
}

func (driverModel) Stream(context.Context, agent.Request, func(agent.Delta)) (agent.Reply, error) {
	return agent.Reply{}, noDriver()
}
