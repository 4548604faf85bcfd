"""The gateway: takes uploads and jobs, and hands their tasks to the queues."""
