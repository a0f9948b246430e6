# The nightly audit on a Prefect work pool: `prefect deploy --name nightly`. See docs/operating.md.
# The pool's workers need zooaudit installed, and the config, the zoo and the warehouse at the same paths every night.
name: zooaudit

# The flow is installed with zooaudit, so there is no code to fetch.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: /srv/zooaudit

deployments:
  - name: nightly
    entrypoint: zooaudit.flows.nightly.nightly
    parameters:
      config: /srv/zooaudit/zooaudit.toml
      schedule: # the same as below, so that a missed run is noticed
        cron: 0 2 * * *
        timezone: UTC
    schedules:
      - cron: 0 2 * * *
        timezone: UTC
    concurrency_limit: 1
    work_pool:
      name: zooaudit
