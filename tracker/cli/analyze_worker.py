"""`tracker analyze-worker`."""

from tracker.cli.options import ConfigFile, Overrides, settings


def command(config: ConfigFile = None, overrides: Overrides = None) -> None:
    """Embed or tag texts ahead of the daemon, on any number of machines. Run the daemon with kafka.analyzed=true."""
    loaded = settings(config, overrides)

    from tracker.service.lifetime import stop_on_signals

    with stop_on_signals() as stop:
        from tracker.service.workers.analyze import run_analyze_worker

        run_analyze_worker(loaded, stop)
