import { metrics } from '@opentelemetry/api';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-http';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { VERSION } from '../engines/package.js';
import { replicaName } from '../engines/placement.js';

/** Exports traces and metrics to the operator's collector, as the standard OTEL_ variables say. Returns the function that flushes and stops. */
export function startTelemetry(): () => Promise<unknown> {
  const ours = resourceFromAttributes({
    'service.name': 'toolrig',
    'service.version': VERSION,
    'service.instance.id': replicaName(),
  });
  const resource = ours.merge(detectResources({ detectors: [envDetector] }));
  const tracing = new NodeTracerProvider({
    resource,
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  tracing.register();
  const exportIntervalMillis = Number(process.env.OTEL_METRIC_EXPORT_INTERVAL) || 60_000;
  const metering = new MeterProvider({
    resource,
    readers: [new PeriodicExportingMetricReader({ exporter: new OTLPMetricExporter(), exportIntervalMillis })],
  });
  metrics.setGlobalMeterProvider(metering);
  return () => Promise.allSettled([tracing.shutdown(), metering.shutdown()]);
}
