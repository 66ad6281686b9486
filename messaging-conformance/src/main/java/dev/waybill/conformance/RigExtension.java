package dev.waybill.conformance;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives each case a {@link Rig} of its own, and takes it down afterwards. */
final class RigExtension implements ParameterResolver, AfterEachCallback {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(RigExtension.class);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Rig.class;
    }

    @Override
    public Rig resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Rig rig = new Rig((BrokerConformance) context.getRequiredTestInstance());
        context.getStore(NAMESPACE).put(Rig.class, rig);
        return rig;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        Rig rig = context.getStore(NAMESPACE).remove(Rig.class, Rig.class);
        if (rig != null) {
            rig.dismantle();
        }
    }
}
